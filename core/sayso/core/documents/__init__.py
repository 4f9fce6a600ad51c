"""Reading, drawing and editing documents, workbooks and pictures. `reading.py` is the way in."""
