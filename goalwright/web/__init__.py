"""The workbench: a page in plain JavaScript (`static`), the server that answers it, and the report made of both."""
