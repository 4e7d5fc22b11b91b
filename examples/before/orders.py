from decimal import Decimal


def shipping(order):
    if order.weight > 20:
        return Decimal("14.50")
    return Decimal("4.90")


def subtotal(order):
    return sum(line.price * line.count for line in order.lines)


def discount(order, code):
    rate = RATES.get(code, 0)
    return subtotal(order) * rate


def submit(orders, db):
    for order in orders:
        db.insert(order, retries=3)
        db.commit()
    notify(orders, channel="billing", urgent=False)
