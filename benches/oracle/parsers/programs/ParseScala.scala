// The trees of both Scala compilers, since a file does not say which of them it is meant for.
import java.nio.file.{Files, Path}
import java.util.UUID
import scala.util.Try

object Scala2:
  import scala.tools.nsc.{Global, Settings}
  import scala.tools.nsc.reporters.StoreReporter

  private val settings = Settings()
  settings.processArgumentString("-usejavacp -Xsource:3 -nowarn")
  private val reporter = StoreReporter(settings)
  private val compiler = Global(settings, reporter)
  compiler.Run()
  // The only bare numbers after a comma are the positions in an import's selectors.
  private val offset = """(?<=\)|null|WILDCARD), -?\d+(?=[,)])"""

  def tree(text: String): Option[String] =
    reporter.reset()
    val parsed = compiler.newUnitParser(text).parse()
    Option.unless(reporter.hasErrors)(compiler.showRaw(parsed).replaceAll(offset, ""))

object Scala3:
  import dotty.tools.dotc.{CompilationUnit, Driver}
  import dotty.tools.dotc.ast.untpd
  import dotty.tools.dotc.core.Contexts.Context
  import dotty.tools.dotc.parsing.Parsers.Parser
  import dotty.tools.dotc.reporting.StoreReporter
  import dotty.tools.dotc.util.SourceFile

  private object driver extends Driver:
    override def sourcesRequired = false
    val context: Context = setup(Array("-usejavacp"), initCtx).get._2
    context.initialize()(using context)

  // A definition's modifiers are not among its fields.
  private def plain(node: Any): String = node match
    case nodes: List[?] => nodes.map(plain).mkString("[", ",", "]")
    case definition: untpd.DefTree => plain(definition.mods) + fields(definition)
    case product: Product => fields(product)
    case other => String.valueOf(other)

  private def fields(node: Product): String =
    node.productIterator.map(plain).mkString(node.productPrefix + "(", ",", ")")

  def tree(text: String): Option[String] =
    val source = SourceFile.virtual("input.scala", text)
    val reporter = StoreReporter()
    val unit = CompilationUnit(source, mustExist = false)(using driver.context)
    val context = driver.context.fresh.setReporter(reporter).setCompilationUnit(unit)
    val parsed = Parser(source)(using context).parse()
    Option.unless(reporter.hasErrors)(plain(parsed))

@main def parseScala(): Unit =
  for path <- scala.io.Source.stdin.getLines() do
    val text = Files.readString(Path.of(path))
    // Scala 2's parser throws on some text that it rejects.
    val trees = List(Try(Scala2.tree(text)).getOrElse(None), Scala3.tree(text))
    val digests = trees.map(_.fold("!")(tree => UUID.nameUUIDFromBytes(tree.getBytes("UTF-8"))))
    println(if trees.forall(_.isEmpty) then "!" else digests.mkString(" "))
