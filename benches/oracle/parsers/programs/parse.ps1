# The shape of PowerShell's own tree, its tokens, and what `#Requires` asks for.
using namespace System.Management.Automation.Language

while ($path = [Console]::In.ReadLine()) {
    $tokens = $errors = $null
    $tree = [Parser]::ParseFile($path, [ref]$tokens, [ref]$errors)
    if ($errors) { [Console]::WriteLine('!'); continue }
    $shape = foreach ($node in $tree.FindAll({ $true }, $true)) { $node.GetType().Name, ${node}.Parent?.GetType().Name }
    $words = foreach ($token in $tokens) {
        if ($token.Kind -notin 'Comment', 'NewLine', 'LineContinuation') {
            $token.Kind, ($token -is [StringToken] ? $token.Value : $token.Text)
        }
    }
    $needs = $tree.ScriptRequirements | ConvertTo-Json -Compress -WarningAction Ignore
    $bytes = [Text.Encoding]::UTF8.GetBytes(($shape + $words + $needs) -join "`0")
    [Console]::WriteLine([Convert]::ToHexString([Security.Cryptography.SHA1]::HashData($bytes)))
}
