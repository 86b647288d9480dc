ALTER {{ kind }} {{ name }} RENAME TO {{ new_name }}
