# Elixir's own quoted form, without positions.
plain = fn
  {form, meta, arguments} -> {form, Keyword.take(meta, [:no_parens, :ambiguous_op]), arguments}
  other -> other
end

for path <- IO.stream(:stdio, :line) do
  text = path |> String.trim_trailing() |> File.read!()

  try do
    tree = text |> Code.string_to_quoted!(warnings: false) |> Macro.prewalk(plain)
    tree |> :erlang.term_to_binary() |> :erlang.md5() |> Base.encode16() |> IO.puts()
  rescue
    _ -> IO.puts("!")
  end
end
