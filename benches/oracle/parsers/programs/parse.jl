# Julia's own expressions, without positions. No macro is expanded.
plain(other) = repr(other)
plain(node::QuoteNode) = ":" * plain(node.value)
function plain(node::Expr)
    node.head in (:error, :incomplete) && error("not valid")
    parts = [plain(part) for part in node.args if !(part isa LineNumberNode)]
    return "($(node.head) $(join(parts, ' ')))"
end

for path in eachline(stdin)
    println(try hash(plain(Meta.parseall(read(path, String)))) catch; "!" end)
    flush(stdout)
end
