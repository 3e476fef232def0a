"""Files of rows, as people save them, and ledgers that open in a spreadsheet."""
