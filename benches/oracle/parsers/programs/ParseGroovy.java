// Groovy's own tree without positions. No transformation is run, so `@Grab` fetches nothing.
import java.io.*;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import org.codehaus.groovy.ast.*;
import org.codehaus.groovy.control.SourceUnit;
import org.codehaus.groovy.syntax.Token;

class ParseGroovy {
  static void dump(Object value, StringBuilder out, Set<Object> seen) throws Exception {
    out.append('(');
    if (value instanceof Token token) {
      out.append(token.getText());
    } else if (value instanceof ClassNode type && !type.isPrimaryClassNode()) {
      out.append(type.toString(false));
    } else if (value instanceof Object[] items) {
      dump(Arrays.asList(items), out, seen);
    } else if (value instanceof Map<?, ?> map) {
      dump(List.of(map.keySet(), map.values()), out, seen);
    } else if (value instanceof Collection<?> items) {
      for (var item : items) dump(item, out, seen);
    } else if (value instanceof ASTNode && seen.add(value)) {
      out.append(value.getClass().getName());
      for (Class<?> type = value.getClass(); type != ASTNode.class; type = type.getSuperclass()) {
        for (var field : type.getDeclaredFields()) {
          field.setAccessible(true);
          if (!Modifier.isStatic(field.getModifiers())) dump(field.get(value), out, seen);
        }
      }
    } else if (value instanceof String || value instanceof Number || value instanceof Boolean) {
      out.append(value);
    }
    out.append(')');
  }

  public static void main(String[] args) throws Exception {
    var paths = new BufferedReader(new InputStreamReader(System.in));
    for (String path; (path = paths.readLine()) != null; ) {
      var unit = SourceUnit.create("A.groovy", Files.readString(Path.of(path)));
      try {
        unit.parse();
        unit.completePhase();
        unit.convert();
        unit.completePhase();
      } catch (RuntimeException | AssertionError error) {
        System.out.println("!");
        continue;
      }
      var tree = new StringBuilder();
      dump(unit.getAST(), tree, Collections.newSetFromMap(new IdentityHashMap<>()));
      System.out.println(UUID.nameUUIDFromBytes(tree.toString().getBytes(StandardCharsets.UTF_8)));
    }
  }
}
