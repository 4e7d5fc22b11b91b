"""Terminal, HTML, Markdown and forge formats, all drawn from the aligned view."""
