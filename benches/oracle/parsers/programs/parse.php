<?php
// PHP's own tokens, from a full parse, without blanks and comments.
error_reporting(0);
while ($path = fgets(STDIN)) {
    try {
        $kept = [];
        foreach (PhpToken::tokenize(file_get_contents(rtrim($path)), TOKEN_PARSE) as $token) {
            if (!$token->isIgnorable()) {
                $is_padded = preg_match('/_CAST|_HEREDOC|_TAG|YIELD_FROM/', $token->getTokenName());
                $kept[] = $is_padded ? preg_replace('/\s+/', '', $token->text) : $token->text;
            }
        }
        echo sha1(serialize($kept)), "\n";
    } catch (CompileError) {
        echo "!\n";
    }
}
