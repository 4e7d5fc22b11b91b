def format_money(amount, currency="EUR"):
    whole, cents = divmod(round(amount * 100), 100)
    return f"{whole:,}.{cents:02d} {currency}"
