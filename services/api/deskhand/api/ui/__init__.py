"""The web page, and the routes that only it uses. None of them is a public interface."""
