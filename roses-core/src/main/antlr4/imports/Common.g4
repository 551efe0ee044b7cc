// The tokens shared by scripts and search source descriptions.
lexer grammar Common;

// Editors substitute typographic quotes that depend on the language: “English”, „German“, ”Swedish”.
STRING
    : '"' (~["\n] | '""')* '"'
    | '\'' (~['\n] | '\'\'')* '\''
    | [“”„] (~[“”\n] | [“”] [“”])* [“”]
    | [‘’‚] (~[‘’\n] | [‘’] [‘’])* [‘’]
    ;

SPACE         : [\p{White_Space}\u200B\uFEFF]+ -> skip ;
LINE_COMMENT  : '--' ~[\n]* -> skip ;
BLOCK_COMMENT : '/*' COMMENT_TEXT '*'+ '/' -> skip ;

// Invalid input is also tokenized, so lexical errors are reported in the same way as syntax errors.
OPEN_STRING  : '"' ~["\n]* | '\'' ~['\n]* | [“”„] ~[“”\n]* | [‘’‚] ~[‘’\n]* ;
OPEN_COMMENT : '/*' COMMENT_TEXT '*'* ;
UNEXPECTED_CHARACTER : . ;

fragment COMMENT_TEXT : (~'*' | '*'+ ~[*/])* ;
