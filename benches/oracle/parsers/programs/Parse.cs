// Roslyn's tree without trivia, and the directives. The argument is the folder that Roslyn is in.
using System;
using System.IO;
using System.Linq;
using System.Runtime.Loader;
using System.Security.Cryptography;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

static class Parse
{
    static SyntaxNode Root(string text, params string[] symbols)
    {
        var options = new CSharpParseOptions(LanguageVersion.Preview, DocumentationMode.None, preprocessorSymbols: symbols);
        return CSharpSyntaxTree.ParseText(text, options).GetRoot();
    }

    static bool IsValid(SyntaxNode root) => root.GetDiagnostics().All(each => each.Severity != DiagnosticSeverity.Error);

    // A raw string's margin is in its tokens' text, and not in their value.
    static string Plain(SyntaxToken token) => token.Kind() switch
    {
        SyntaxKind.InterpolatedMultiLineRawStringStartToken or SyntaxKind.InterpolatedRawStringEndToken => token.Text.Trim(),
        _ => token.ValueText,
    };

    // The nodes say what a comma parts. In `int[,]` and `A<,>` they stand for what is left out.
    static bool Counts(SyntaxNodeOrToken each) => !each.IsKind(SyntaxKind.CommaToken);

    static string Plain(SyntaxNode root) => string.Join('\0',
        root.DescendantNodesAndTokens(descendIntoTrivia: true).Where(Counts).Select(each =>
            each.IsToken ? $"{each.RawKind} {Plain(each.AsToken())}" : $"{each.RawKind}/{each.ChildNodesAndTokens().Count(Counts)}"));

    static string Digest(string text)
    {
        var root = Root(text);
        if (!IsValid(root)) return "!";
        // An inactive branch is not parsed, so define each symbol in turn, and then all of them.
        var symbols = root.DescendantNodes(descendIntoTrivia: true).OfType<ConditionalDirectiveTriviaSyntax>()
            .SelectMany(directive => directive.Condition.DescendantTokens())
            .Where(token => token.IsKind(SyntaxKind.IdentifierToken))
            .Select(token => token.ValueText).Distinct().ToArray();
        var others = symbols.Select(symbol => Root(text, symbol));
        if (symbols.Length > 1) others = others.Append(Root(text, symbols));
        var trees = others.Select(other => IsValid(other) ? Plain(other) : "!").Append(Plain(root));
        return Convert.ToHexString(SHA1.HashData(Encoding.UTF8.GetBytes(string.Join('\n', trees))));
    }

    static void Main(string[] args)
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            Path.Combine(args[0], name.Name + ".dll") is var file && File.Exists(file) ? context.LoadFromAssemblyPath(file) : null;
        while (Console.ReadLine() is string path) Console.WriteLine(Digest(File.ReadAllText(path)));
    }
}
