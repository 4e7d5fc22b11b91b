# ERB by its own compiler. The answer is JSON: the code's tree, and the page with a sign for each value.
require "erb"
require "json"

class Splitter < ERB::Compiler
  def page = @page ||= +""

  def add_put_cmd(out, content)
    page << content
  end

  def add_insert_cmd(out, content)
    page << "x"
    out.push("put #{content}")
  end
end

def plain(node)
  node.is_a?(RubyVM::AbstractSyntaxTree::Node) ? [node.type, *node.children.map { plain(_1) }] : node.inspect
end

$stdout.sync = true
$stdin.each_line(chomp: true) do |path|
  splitter = Splitter.new("-")
  source, = splitter.compile(File.read(path, encoding: "UTF-8"))
  tree = RubyVM::AbstractSyntaxTree.parse("def page\n#{source}\nend")
  puts JSON.generate({ code: plain(tree).inspect, page: splitter.page.force_encoding("UTF-8"), styles: [] })
rescue SyntaxError, StandardError
  puts "!"
end
