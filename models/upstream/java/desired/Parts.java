import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes those of upstream's objects whose constructors change with nearly every minor version, mostly by gaining
 * metrics and statistics that decide nothing here. Arguments go by their types, and those of one type in their order.
 */
final class Parts {
    /** What a server uses for an abstract type. */
    private static final Map<String, String> USUAL = Map.of(
            "RoutingAllocation", "MutableRoutingAllocation",
            "BalancingWeightsFactory", "GlobalBalancingWeightsFactory",
            "ShardRelocationOrder", "ShardRelocationOrder$DefaultOrder");

    private static final Map<Class<?>, Object> BLANKS =
            Map.of(Map.class, Map.of(), Set.class, Set.of(), boolean.class, false, long.class, 0L);

    private final List<Object> shared;

    /** Any constructor may have these. */
    Parts(Object... shared) {
        this.shared = List.of(shared);
    }

    /** Of the constructors that take all that is given, calls the shortest of those with most shared parts. */
    <T> T make(Class<T> type, Object... given) {
        try {
            String usual = Modifier.isAbstract(type.getModifiers()) ? USUAL.get(type.getSimpleName()) : null;
            Class<?> concrete = usual == null ? type : Class.forName(type.getPackageName() + "." + usual);
            Constructor<?> chosen = Arrays.stream(concrete.getDeclaredConstructors())
                    .filter(candidate -> Arrays.stream(given).allMatch(part -> takes(candidate, part)))
                    .filter(candidate -> candidate.getParameterCount() >= given.length)
                    .min(Comparator.<Constructor<?>>comparingLong(candidate -> -sharedBy(candidate))
                            .thenComparingInt(Constructor::getParameterCount))
                    .orElseThrow(NoSuchMethodException::new);
            List<Object> left = new ArrayList<>(List.of(given));
            List<Object> arguments = new ArrayList<>();
            for (Class<?> wanted : chosen.getParameterTypes()) {
                int position = find(left, wanted);
                arguments.add(position < 0 ? standIn(wanted) : left.remove(position));
            }
            chosen.setAccessible(true);
            return type.cast(chosen.newInstance(arguments.toArray()));
        } catch (ReflectiveOperationException thrown) {
            if (thrown.getCause() instanceof RuntimeException own) {
                throw own;
            }
            throw new IllegalStateException("the bridge cannot make this version's " + type.getName(), thrown);
        }
    }

    private Object standIn(Class<?> type) throws ReflectiveOperationException {
        if (find(shared, type) >= 0) {
            return shared.get(find(shared, type));
        }
        if (BLANKS.containsKey(type)) {
            return BLANKS.get(type);
        }
        for (String name : List.of("NOOP", "ZERO")) {
            if (Arrays.stream(type.getFields()).anyMatch(field -> field.getName().equals(name))) {
                return type.getField(name).get(null);
            }
        }
        return type.isInterface() && !USUAL.containsKey(type.getSimpleName()) ? null : make(type);
    }

    private long sharedBy(Constructor<?> constructor) {
        return shared.stream().filter(part -> takes(constructor, part)).count();
    }

    private static boolean takes(Constructor<?> constructor, Object part) {
        return Arrays.stream(constructor.getParameterTypes()).anyMatch(type -> find(List.of(part), type) == 0);
    }

    private static int find(List<Object> parts, Class<?> type) {
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        for (int i = 0; i < parts.size(); i++) {
            if (boxed.isInstance(parts.get(i))) {
                return i;
            }
        }
        return -1;
    }
}
