// The Kotlin compiler's tree, without blanks and comments.
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.UUID;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.com.intellij.lang.ASTNode;
import org.jetbrains.kotlin.com.intellij.openapi.util.Disposer;
import org.jetbrains.kotlin.com.intellij.psi.TokenType;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.KtPsiFactory;

class ParseKotlin {
  /** Returns whether the node is free of errors. */
  static boolean write(ASTNode node, StringBuilder out) {
    var kind = node.getElementType();
    if (kind == TokenType.ERROR_ELEMENT || kind == TokenType.BAD_CHARACTER) return false;
    if (kind == TokenType.WHITE_SPACE || KtTokens.COMMENTS.contains(kind)) return true;
    if (kind == KtTokens.COMMA) return true; // The nodes say what it parts.
    var child = node.getFirstChildNode();
    out.append('(').append(kind).append(child == null ? node.getText() : "").append('\0');
    for (; child != null; child = child.getTreeNext()) {
      if (!write(child, out)) return false;
    }
    out.append(')');
    return true;
  }

  public static void main(String[] args) throws IOException {
    var settings = new CompilerConfiguration();
    settings.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
    var environment = KotlinCoreEnvironment.createForProduction(
        Disposer.newDisposable(), settings, EnvironmentConfigFiles.JVM_CONFIG_FILES);
    var factory = new KtPsiFactory(environment.getProject(), false);
    var paths = new BufferedReader(new InputStreamReader(System.in));
    for (String path; (path = paths.readLine()) != null; ) {
      // The compiler does the same to a file as it reads it.
      var text = Files.readString(Path.of(path)).replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
      var out = new StringBuilder();
      var isValid = write(factory.createFile(new File(path).getName(), text).getNode(), out);
      System.out.println(isValid ? UUID.nameUUIDFromBytes(out.toString().getBytes(StandardCharsets.UTF_8)) : "!");
    }
    System.exit(0); // The compiler's threads would keep the process alive.
  }
}
