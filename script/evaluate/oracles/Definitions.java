import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.*;
import java.util.regex.*;
import java.util.stream.Collectors;
import javax.lang.model.element.*;
import javax.tools.*;

/** Prints the definitions in the files named on standard input, with the uses that javac resolves. */
class Definitions extends TreePathScanner<Void, Void> {
  private final Trees trees;
  private final Map<Element, String> definitions = new LinkedHashMap<>();
  private final Map<Element, List<String>> callers = new HashMap<>();

  Definitions(Trees trees) {
    this.trees = trees;
  }

  public static void main(String[] args) throws IOException {
    List<String> paths = new BufferedReader(new InputStreamReader(System.in)).lines()
        .filter(path -> !path.endsWith("module-info.java")).toList();
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8).getJavaFileObjectsFromStrings(paths);
    // Dependencies are missing, so the compiler has to go on after errors.
    var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW");
    JavacTask task = (JavacTask) compiler.getTask(null, null, diagnostic -> {}, options, null, files);
    var units = task.parse();
    task.analyze();
    Definitions scanner = new Definitions(Trees.instance(task));
    units.forEach(unit -> scanner.scan(unit, null));
    System.out.println(scanner.definitions.entrySet().stream()
        .map(d -> "{%s,\"callers\":%s}".formatted(d.getValue(), scanner.callers.getOrDefault(d.getKey(), List.of())))
        .collect(Collectors.joining(",", "[", "]")));
  }

  @Override
  public Void visitClass(ClassTree tree, Void unused) {
    define(tree, tree.getSimpleName().toString(), "type", tree.getModifiers());
    return super.visitClass(tree, unused);
  }

  @Override
  public Void visitMethod(MethodTree tree, Void unused) {
    if (tree.getReturnType() != null) {
      boolean isStatic = tree.getModifiers().getFlags().contains(Modifier.STATIC);
      define(tree, tree.getName().toString(), isStatic ? "function" : "method", tree.getReturnType());
    }
    return super.visitMethod(tree, unused);
  }

  @Override
  public Void visitIdentifier(IdentifierTree tree, Void unused) {
    use(tree);
    return null;
  }

  @Override
  public Void visitMemberSelect(MemberSelectTree tree, Void unused) {
    use(tree);
    return super.visitMemberSelect(tree, unused);
  }

  private void use(Tree tree) {
    if (end(tree) > 0) {
      callers.computeIfAbsent(trees.getElement(getCurrentPath()), element -> new ArrayList<>()).add("{" + place(end(tree) - 1) + "}");
    }
  }

  private void define(Tree tree, String name, String kind, Tree beforeName) {
    Element element = trees.getElement(getCurrentPath());
    for (Tree outer : getCurrentPath()) {
      if (element == null || outer instanceof BlockTree || outer instanceof NewClassTree) {
        return;
      }
    }
    long start = trees.getSourcePositions().getStartPosition(unit(), tree);
    Matcher word = Pattern.compile("(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])").matcher(text());
    if (word.find((int) Math.max(start, end(beforeName)))) {
      LineMap lines = unit().getLineMap();
      long column = word.start() - lines.getStartPosition(lines.getLineNumber(word.start()));
      definitions.put(element, "%s,\"name\":\"%s\",\"kind\":\"%s\",\"column\":%d,\"first\":%d,\"last\":%d"
          .formatted(place(word.start()), name, kind, column, lines.getLineNumber(start), lines.getLineNumber(end(tree) - 1)));
    }
  }

  private CompilationUnitTree unit() {
    return getCurrentPath().getCompilationUnit();
  }

  private CharSequence text() {
    try {
      return unit().getSourceFile().getCharContent(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private long end(Tree tree) {
    return trees.getSourcePositions().getEndPosition(unit(), tree);
  }

  private String place(long offset) {
    Path path = Path.of("").toAbsolutePath().relativize(Path.of(unit().getSourceFile().toUri()));
    return "\"path\":\"%s\",\"line\":%d".formatted(path, unit().getLineMap().getLineNumber(offset));
  }
}
