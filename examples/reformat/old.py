def gross(net,kind):
    rate=RATES.get(kind,19)
    fee=FEES.get(kind,0)
    return net*(100+rate)/100+fee
