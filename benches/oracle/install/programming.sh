# What the oracles of parsers/programming.py need. install.sh sources this.
