"""Measure the accuracy of recall on datasets built from the git histories of real projects."""
