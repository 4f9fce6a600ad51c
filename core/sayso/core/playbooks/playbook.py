from sayso.core.values import Value


class Performance(Value):
    pass
