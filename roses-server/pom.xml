<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.roses</groupId>
    <artifactId>roses</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>roses-server</artifactId>
  <description>Assembly, the Roses facade and the command line.</description>

  <properties>
    <main.class>org.roses.server.cli.Main</main.class>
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
      <artifactId>roses-querybuilder</artifactId>
    </dependency>
    <dependency>
      <groupId>io.projectreactor.netty</groupId>
      <artifactId>reactor-netty-http</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <!-- Silences the libraries in roses.jar. A program that embeds ROSES brings its own logger. -->
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>me.tongfei</groupId>
      <artifactId>progressbar</artifactId>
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
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit-junit5</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/roses.jar</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- Tests named *IT run the packaged jar as a process. -->
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
