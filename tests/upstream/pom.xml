<!-- Elasticsearch's jars, for .ci/run, which gives both properties. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId>
  <artifactId>jars</artifactId>
  <version>1</version>
  <build><directory>${folder}</directory></build>
  <dependencies>
    <dependency>
      <groupId>org.elasticsearch</groupId>
      <artifactId>elasticsearch</artifactId>
      <version>${elasticsearch}</version>
    </dependency>
  </dependencies>
</project>
