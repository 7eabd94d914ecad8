"""Directed graphs on the nodes 0, 1, ..., each given by the nodes that it leads to."""

from collections.abc import Collection, Iterable, Sequence

Graph = Sequence[Collection[int]]
Component = list[int]


def strongly_connected_components(graph: Graph) -> list[Component]:
    """The classes of nodes that reach each other, each before all the classes that it leads to.

    This is Tarjan's algorithm, with a stack of its own in place of recursion. A depth-first search
    numbers the nodes. A node that can reach no open node with a lower number is the first of its
    component, and the rest of that component is the nodes opened since.

    >>> strongly_connected_components([[1], [0, 2], []])
    [[1, 0], [2]]
    """
    closed = len(graph) + 1  # a number above all others, so that a finished node lowers nothing
    number = [0] * len(graph)  # 0 until the search gets there
    lowest_reached = [0] * len(graph)
    visited = 0
    open_nodes = []
    components = []
    for root in range(len(graph)):
        path = [] if number[root] else [(root, iter(graph[root]))]
        while path:
            node, untried = path[-1]
            if not number[node]:
                visited += 1
                number[node] = lowest_reached[node] = visited
                open_nodes.append(node)
            for target in untried:
                if not number[target]:
                    path.append((target, iter(graph[target])))
                    break
                lowest_reached[node] = min(lowest_reached[node], lowest_reached[target])
            else:  # every target has been tried
                path.pop()
                if lowest_reached[node] < number[node]:
                    parent, _ = path[-1]
                    lowest_reached[parent] = min(lowest_reached[parent], lowest_reached[node])
                    continue
                component = [open_nodes.pop()]
                while component[-1] != node:
                    component.append(open_nodes.pop())
                for member in component:
                    lowest_reached[member] = closed
                components.append(component)
    return components[::-1]


def is_closed(graph: Graph, component: Component) -> bool:
    """Whether nothing leads out of the component."""
    inside = set(component)
    return all(inside.issuperset(graph[node]) for node in component)


def has_cycle(graph: Graph, component: Component) -> bool:
    return len(component) > 1 or component[0] in graph[component[0]]


def leading_to(graph: Graph, components: list[Component], goals: Iterable[int]) -> list[Component]:
    """Those of the ordered `components` from which a goal can be reached."""
    leads_there = set(goals)
    found = []
    for component in reversed(components):
        if any(
            node in leads_there or not leads_there.isdisjoint(graph[node]) for node in component
        ):
            leads_there.update(component)
            found.append(component)
    return found[::-1]
