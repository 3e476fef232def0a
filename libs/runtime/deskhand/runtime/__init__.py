"""What any process needs: settings, logging, shutdown and the cleaning of text."""
