from decimal import Decimal


def subtotal(order):
    return sum(
        line.price * line.count
        for line in order.lines
    )


def discount(order, code):
    rate = RATES.get(code, 0)
    return round(subtotal(order) * rate, 2)


def shipping(order):
    if order.weight > 25:
        return Decimal("14.50")
    return Decimal("4.90")


def submit(orders, db):
    for order in orders:
        db.insert(order, retries=3)
    db.commit()
    notify(orders, channel="billing")
