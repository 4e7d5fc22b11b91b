// The price, with tax.
pub fn gross(net: Int) -> Int { net + tax(net,20) }
pub fn label(name: String) -> String { "Item: " <> name }
