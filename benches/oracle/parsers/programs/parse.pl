# PPI's tree, without comments and POD. Perl's own parser would run `BEGIN` blocks and `use`.
use strict;
use warnings;
use Digest::MD5 'md5_hex';
use PPI;

sub plain {
    my ($node) = @_;
    die if $node->isa('PPI::Statement::UnmatchedBrace');
    die if $node->isa('PPI::Structure') && !$node->complete;
    return join "\0", ref $node, $node->content, $node->heredoc if $node->isa('PPI::Token::HereDoc');
    return join ' ', 'qw', $node->literal if $node->isa('PPI::Token::QuoteLike::Words');
    # PPI takes a signature for a prototype, and keeps its spaces and comments.
    return $node->content =~ s/#.*|\s+/ /gr =~ s/ *(\W) */$1/gr if $node->isa('PPI::Token::Prototype');
    return ref($node) . $node->content if $node->isa('PPI::Token');
    my $bracket = $node->isa('PPI::Structure') ? $node->braces : '';
    return join "\0", $bracket, (map { plain($_) } $node->schildren), ')';
}

$| = 1;
while (my $path = <STDIN>) {
    chomp $path;
    open my $file, '<:raw', $path or die $!;
    my $text = do { local $/; <$file> };
    # Perl skips a BOM, and does not end a line at a lone CR as PPI does.
    $text =~ s/\A\xef\xbb\xbf//;
    $text =~ s/\r(?!\n)/\f/g;
    $text =~ s/([\x80-\xff])/sprintf '_%x', ord $1/ge;
    print eval { md5_hex(plain(PPI::Document->new(\$text))) } // '!', "\n";
}
