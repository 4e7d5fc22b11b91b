<!-- GumTree, with its tree-sitter parsers. install.sh copies their jars. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hostlib</groupId>
  <artifactId>peers</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <properties>
    <gumtree.version>4.0.0</gumtree.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>com.github.gumtreediff</groupId>
      <artifactId>client</artifactId>
      <version>${gumtree.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.gumtreediff</groupId>
      <artifactId>client.diff</artifactId>
      <version>${gumtree.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.gumtreediff</groupId>
      <artifactId>gen.treesitter-ng</artifactId>
      <version>${gumtree.version}</version>
    </dependency>
  </dependencies>
</project>
