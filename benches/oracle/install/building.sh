# What the oracles of parsers/building.py need. install.sh sources this.
