<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.roses</groupId>
    <artifactId>roses</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>roses-engine</artifactId>
  <description>The orchestration that serve, run and cluster share.</description>

  <properties>
    <!-- No other module builds at the same time, so the tests can use two JVMs. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.roses</groupId>
      <artifactId>roses-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.roses</groupId>
      <artifactId>roses-acquisition</artifactId>
    </dependency>
    <dependency>
      <groupId>org.roses</groupId>
      <artifactId>roses-evaluation</artifactId>
    </dependency>
    <dependency>
      <groupId>org.roses</groupId>
      <artifactId>roses-store</artifactId>
    </dependency>
    <dependency>
      <groupId>org.roses</groupId>
      <artifactId>roses-dissemination</artifactId>
    </dependency>
    <dependency>
      <groupId>org.roses</groupId>
      <artifactId>roses-core</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
