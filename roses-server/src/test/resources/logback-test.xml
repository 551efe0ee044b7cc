<?xml version="1.0" encoding="UTF-8"?>
<!-- Without a configuration, Logback would print every DEBUG event of the libraries during the tests. -->
<configuration>
  <root level="OFF"/>
</configuration>
