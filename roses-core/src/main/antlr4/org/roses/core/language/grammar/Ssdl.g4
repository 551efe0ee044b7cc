// SSDL, which describes the conditions that a search source accepts. docs/search.md defines its semantics.
grammar Ssdl;

import Common;

description : (statement? ';')* statement? EOF ;
statement   : production | setting ;
production  : RULE '::=' alternative ('|' alternative)* ;
alternative : symbol* ('=>' STRING)? ;
symbol      : RULE | WORD | STRING | NUMBER | OPERATOR | PLACEHOLDER | '(' | ')' ;
setting     : WORD (WORD | STRING | NUMBER | RULE | ',' | ':')* ;

RULE     : '<' [\p{L}_] [\p{L}\p{Nd}_\-]* '>' ;
OPERATOR : '=' | '<>' | '!=' | '<' | '<=' | '>' | '>=' ;
PLACEHOLDER : '$' [a-zA-Z]* ;
NUMBER   : [+\-]? [0-9]+ ('.' [0-9]+)? ;
WORD     : [\p{L}_]+ ;
