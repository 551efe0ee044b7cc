// The ROSES language. docs/language.md defines its semantics.
grammar Roses;

options { caseInsensitive = true; }

import Common;

// A script is split into statements before it is parsed, at semicolons and at keyword pairs that start a statement.
statement : (register | create | subscribe | drop) EOF ;

register : REGISTER kind=(FEED | OPML | SEARCH) location AS name option* ;

option
    : EVERY duration
    | ENCODING STRING
    | IDENTITY identity=(ID | LINK | TITLE)
    | HEADER STRING EQUALS ENV? STRING
    | WITH LOOKUPS
    ;

create
    : CREATE (OR REPLACE)? PUBLIC? FEED name (TITLED STRING)? AS?
      (FROM | RETURN) union join* (WHERE predicate)? distinct?
    ;

union    : term ('|' term)* ;
term     : (name | location | '(' union ')') ('[' predicate ']')? (AS VARIABLE)? ;
join     : kind=(LEFT | ANTI)? JOIN window ON union WITH VARIABLE? '[' predicate ']' (AS name)? ;
window   : LAST (INTEGER (ITEMS | ITEM) | duration) ;
distinct : DISTINCT ON similar? field window? ;

subscribe : SUBSCRIBE TO name (WHERE predicate)? (APPLY stylesheet=STRING)?
            OUTPUT channel=(FILE | MAIL | WEBHOOK) target=STRING delivery* ;

delivery
    : FORMAT format=(ATOM | RSS | JSON)
    | EVERY duration
    | AT MOST INTEGER (ITEMS | ITEM)
    | AS name
    ;

drop : DROP kind=(FEED | SOURCE | SUBSCRIPTION) name ;

predicate : conjunct (OR conjunct)* ;
conjunct  : factor (AND factor)* ;

factor
    : NOT factor
    | '(' predicate ')'
    | VARIABLE '[' predicate ']'
    | operand (NOT? (contains | matches | similarTo | EXISTS) | comparison)
    ;

contains   : CONTAINS (operand | STRING | ANY '(' STRING (',' STRING)* ')') ;
matches    : MATCHES STRING ;
similarTo  : similar (operand | STRING) ;
comparison : operator=(EQUALS | COMPARATOR) (operand | STRING | number | duration AGO) ;
similar    : SIMILAR ('(' number ')')? ;
operand    : (WINDOW '.')? field ;

field
    : ITEM | TITLE | DESCRIPTION | AUTHOR | CATEGORY | LINK | LINKS | ENCLOSURE | DATE | SOURCE
    | ELEMENT STRING
    ;

duration : INTEGER UNIT ;
number   : INTEGER | DECIMAL ;
location : STRING | URL ;

// No keyword is reserved.
name
    : NAME | INTEGER | UNIT
    | AGO | AND | ANTI | ANY | APPLY | AS | AT | ATOM | AUTHOR | CATEGORY | CONTAINS
    | CREATE | DATE | DESCRIPTION | DISTINCT | DROP | ELEMENT | ENCLOSURE | ENCODING | ENV
    | EVERY | EXISTS | FEED | FILE | FORMAT | FROM | HEADER | ID | IDENTITY | ITEM | ITEMS
    | JOIN | JSON | LAST | LEFT | LINK | LINKS | LOOKUPS | MAIL | MATCHES | MOST | NOT | ON
    | OPML | OR | OUTPUT | PUBLIC | REGISTER | REPLACE | RETURN | RSS | SEARCH | SIMILAR
    | SOURCE | SUBSCRIBE | SUBSCRIPTION | TITLE | TITLED | TO | WEBHOOK | WHERE | WINDOW | WITH
    ;

AGO : 'ago' ;
AND : 'and' ;
ANTI : 'anti' ;
ANY : 'any' ;
APPLY : 'apply' ;
AS : 'as' ;
AT : 'at' ;
ATOM : 'atom' ;
AUTHOR : 'author' ;
CATEGORY : 'category' ;
CONTAINS : 'contains' ;
CREATE : 'create' ;
DATE : 'date' ;
DESCRIPTION : 'description' ;
DISTINCT : 'distinct' ;
DROP : 'drop' ;
ELEMENT : 'element' ;
ENCLOSURE : 'enclosure' ;
ENCODING : 'encoding' ;
ENV : 'env' ;
EVERY : 'every' ;
EXISTS : 'exists' ;
FEED : 'feed' ;
FILE : 'file' ;
FORMAT : 'format' ;
FROM : 'from' ;
HEADER : 'header' ;
ID : 'id' ;
IDENTITY : 'identity' ;
ITEM : 'item' ;
ITEMS : 'items' ;
JOIN : 'join' ;
JSON : 'json' ;
LAST : 'last' ;
LEFT : 'left' ;
LINK : 'link' ;
LINKS : 'links' ;
LOOKUPS : 'lookups' ;
MAIL : 'mail' ;
MATCHES : 'matches' ;
MOST : 'most' ;
NOT : 'not' ;
ON : 'on' ;
OPML : 'opml' ;
OR : 'or' ;
OUTPUT : 'output' ;
PUBLIC : 'public' ;
REGISTER : 'register' ;
REPLACE : 'replace' ;
RETURN : 'return' ;
RSS : 'rss' ;
SEARCH : 'search' ;
SIMILAR : 'similar' ;
SOURCE : 'source' ;
SUBSCRIBE : 'subscribe' ;
SUBSCRIPTION : 'subscription' ;
TITLE : 'title' ;
TITLED : 'titled' ;
TO : 'to' ;
WEBHOOK : 'webhook' ;
WHERE : 'where' ;
WINDOW : 'window' ;
WITH : 'with' ;
UNIT : ('second' | 'minute' | 'hour' | 'day' | 'week' | 'month' | 'year') 's'? ;

EQUALS     : '=' ;
COMPARATOR : '<>' | '!=' | '<' | '<=' | '>' | '>=' ;
SEMICOLON  : ';' ;
INTEGER    : [0-9]+ ;
DECIMAL    : [+\-]? ([0-9]+ ('.' [0-9]+)? | '.' [0-9]+) ;
URL        : 'http' 's'? '://' ~[\p{White_Space};|()[\]]+ ;
VARIABLE   : '$' NAME ;
NAME       : NAME_PART ('-' NAME_PART)* ;

fragment NAME_PART options { caseInsensitive = false; } : [\p{L}\p{M}\p{Nd}_]+ ;
