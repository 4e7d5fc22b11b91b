// The tree of the Swift compiler's SwiftParser, without trivia.
import Glibc
import SwiftParser
import SwiftSyntax

func contents(of path: String) -> [UInt8] {
  let file = fopen(path, "rb")!
  defer { fclose(file) }
  var bytes: [UInt8] = []
  while case let byte = fgetc(file), byte != EOF { bytes.append(UInt8(byte)) }
  return bytes
}

func add(_ node: Syntax, to hasher: inout Hasher) {
  if let token = node.as(TokenSyntax.self) {
    // The compiler reads CR and CRLF in a multi-line string as LF.
    hasher.combine(token.text.map { $0 == "\r\n" || $0 == "\r" ? [10] : Array($0.utf8) })
    return
  }
  // The nodes say what a comma parts.
  let children = node.children(viewMode: .sourceAccurate).filter { $0.as(TokenSyntax.self)?.tokenKind != .comma }
  hasher.combine(node.kind)
  hasher.combine(children.count)
  for child in children { add(child, to: &hasher) }
}

while let path = readLine() {
  let tree = contents(of: path).withUnsafeBufferPointer { Parser.parse(source: $0) }
  var hasher = Hasher()
  add(Syntax(tree), to: &hasher)
  print(tree.hasError ? "!" : String(hasher.finalize()))
  fflush(nil)
}
