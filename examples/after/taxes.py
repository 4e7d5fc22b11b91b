RATE = 0.2


def gross(net):
    return net + net * RATE
