"""The API of Bytebot's agent: tasks and their messages, over REST and Socket.IO."""
