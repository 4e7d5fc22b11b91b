RATE = 0.2


def gross(amt):
    return amt + amt * RATE


def format_money(amount, currency):
    whole, cents = divmod(round(amount * 100), 100)
    return f"{whole:,}.{cents:02d} {currency}"
