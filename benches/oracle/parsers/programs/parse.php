<?php
// PHP's own tokens, from a full parse, without blanks, comments and trailing commas.
error_reporting(0);

// An escape that is not of a quote or a backslash stays, behind a mark.
function value(string $literal): string {
    $quote = $literal[-1];
    $unescape = fn($found) => str_contains("\\$quote", $found[1]) ? $found[1]
        : ($quote == '"' ? "\0" : "") . $found[0];
    return '"' . preg_replace_callback('/\\\\(.)/s', $unescape, substr($literal, 1, -1));
}

while ($path = fgets(STDIN)) {
    try {
        $kept = [];
        foreach (PhpToken::tokenize(file_get_contents(rtrim($path)), TOKEN_PARSE) as $token) {
            if ($token->is([')', ']', '}']) && end($kept) === ',' && prev($kept) !== ',') {
                array_pop($kept);
            }
            if ($token->is(T_CONSTANT_ENCAPSED_STRING)) {
                $kept[] = value($token->text);
            } elseif (!$token->isIgnorable()) {
                $is_padded = preg_match('/_CAST|_HEREDOC|_TAG|YIELD_FROM/', $token->getTokenName());
                $kept[] = $is_padded ? preg_replace('/\s+/', '', $token->text) : $token->text;
            }
        }
        echo sha1(serialize($kept)), "\n";
    } catch (CompileError) {
        echo "!\n";
    }
}
