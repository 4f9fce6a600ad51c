"""The user's own documents, indexed on this machine."""
