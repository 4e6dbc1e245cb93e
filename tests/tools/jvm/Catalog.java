import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/**
 * Iceberg's own REST catalog on loopback, over the folder that the argument names. It prints its URL. Each line of
 * input, "TABLE COLUMN VALUE...", commits an equality delete of those integers or NULLs, and is answered.
 */
public class Catalog {
  public static void main(String[] arguments) throws Exception {
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    String database = "jdbc:sqlite:" + arguments[0] + "/catalog.db";
    catalog.initialize("test", Map.of("uri", database, "warehouse", "file://" + arguments[0], "clients", "1"));

    ServletContextHandler handler = new ServletContextHandler();
    handler.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
    server.setHandler(handler);
    server.start();
    System.out.println(server.getURI());

    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      deleteByEquality(catalog, line.split(" "));
      System.out.println("deleted");
    }
    server.stop();
  }

  static void deleteByEquality(JdbcCatalog catalog, String[] words) throws Exception {
    Table table = catalog.loadTable(TableIdentifier.parse(words[0]));
    Schema key = table.schema().select(words[1]);
    PartitionSpec global = table.specs().values().stream().filter(PartitionSpec::isUnpartitioned).findAny().get();
    EqualityDeleteWriter<Record> writer =
        Parquet.writeDeletes(table.io().newOutputFile(table.location() + "/data/" + UUID.randomUUID() + ".parquet"))
            .createWriterFunc(GenericParquetWriter::create)
            .rowSchema(key)
            .withSpec(global)
            .equalityFieldIds(key.columns().get(0).fieldId())
            .buildEqualityWriter();
    try (writer) {
      for (int i = 2; i < words.length; ++i) {
        Record row = GenericRecord.create(key);
        row.set(0, words[i].equals("NULL") ? null : Integer.valueOf(words[i]));
        writer.write(row);
      }
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }
}
