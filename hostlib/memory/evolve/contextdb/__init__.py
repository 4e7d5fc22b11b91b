"""Writing to a real pycontextdb store without harming it. It needs the `contextdb` extra."""
