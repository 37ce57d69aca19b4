"""The bundled speech."""
