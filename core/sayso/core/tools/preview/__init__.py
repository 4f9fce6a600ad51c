"""Looking at a page or a document as its reader will, and saving it in another form."""
