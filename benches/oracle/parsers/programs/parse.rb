# Ruby's own tree, without positions, and the data after __END__.
require "digest"

def plain(node)
  case node
  when RubyVM::AbstractSyntaxTree::Node then [node.type, plain(node.children)]
  when Array then node.map { |child| plain(child) }
  else node
  end
end

$stdout.sync = true
$stdin.each_line do |path|
  text = File.binread(path.chomp).force_encoding("UTF-8").gsub("__LINE__", "__line__")
  tree = plain(RubyVM::AbstractSyntaxTree.parse(text))
  puts Digest::SHA1.hexdigest([tree, text[/^__END__\r?\n(.+)/m, 1]].inspect)
rescue SyntaxError, StandardError
  puts "!"
end
