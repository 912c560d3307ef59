"""Recognise the text in scans and photos, with PP-OCRv6 on ncnn."""
