"""Editors for files that the user owns. Each maps text to text, and reverting an edit restores every byte."""
