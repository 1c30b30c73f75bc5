import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A JSON object of a request. An absent flag is false, an absent number 0 and an absent list empty. */
final class Fields {
    private final Map<?, ?> values;

    Fields(Object values) {
        this.values = values == null ? Map.of() : (Map<?, ?>) values;
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    boolean flag(String key) {
        return Boolean.TRUE.equals(values.get(key));
    }

    long number(String key) {
        return has(key) ? ((Number) values.get(key)).longValue() : 0;
    }

    double real(String key) {
        return has(key) ? ((Number) values.get(key)).doubleValue() : 0;
    }

    int count(String key) {
        return Math.toIntExact(number(key));
    }

    String text(String key) {
        return (String) values.get(key);
    }

    Fields object(String key) {
        return new Fields(values.get(key));
    }

    List<Fields> objects(String key) {
        List<Fields> items = new ArrayList<>();
        list(key).forEach(item -> items.add(new Fields(item)));
        return items;
    }

    List<String> texts(String key) {
        List<String> items = new ArrayList<>();
        list(key).forEach(item -> items.add((String) item));
        return items;
    }

    Map<String, String> textMap(String key) {
        Map<String, String> texts = new LinkedHashMap<>();
        object(key).values.forEach((name, value) -> texts.put((String) name, (String) value));
        return texts;
    }

    private List<?> list(String key) {
        return has(key) ? (List<?>) values.get(key) : List.of();
    }
}
