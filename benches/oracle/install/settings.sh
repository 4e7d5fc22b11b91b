# What the oracles of parsers/settings.py need. install.sh sources this.
