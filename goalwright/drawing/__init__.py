"""Graphs as SVG. The page, the report, exported files and notebooks all show these drawings."""
