"""Handlers that live in a module beside the zoo's add-on, and not in it."""


def show_labels(obj):
    obj.show_name = True
    obj.show_axis = True


def show_name(obj):
    obj.show_name = True
