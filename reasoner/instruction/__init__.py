"""Language-based instruction (Hinrichs & Forbus, section 3.1): sentences of controlled English become edits."""
