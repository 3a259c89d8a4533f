"""OpenCode. It has no stop hook, so plugin.js makes one, and speaks the common dialect."""
