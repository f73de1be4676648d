"""Rendering in Chromium. Everything under here needs the `browser` extra."""
