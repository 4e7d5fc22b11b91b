;; The forms that Clojure's reader gives, with every branch of a conditional, and with `#=` refused.
(require '[clojure.java.io :as io] '[clojure.string :as string])

(def any-alias
  (reify clojure.lang.LispReader$Resolver
    (currentNS [_] 'user)
    (resolveClass [_ _] nil)
    (resolveAlias [_ name] name)
    (resolveVar [_ name] name)))

(defn shown [path]
  (with-open [source (clojure.lang.LineNumberingPushbackReader. (io/reader path))]
    (binding [*read-eval* false, *reader-resolver* any-alias, *print-meta* true
              *default-data-reader-fn* tagged-literal]
      (->> (repeatedly #(read {:read-cond :preserve, :eof ::end} source))
           (take-while #(not= % ::end))
           vec
           pr-str))))

(doseq [path (line-seq (io/reader *in*))]
  ;; Positions and the numbers of generated names vary.
  (println (try (hash (string/replace (shown path) #":(line|column) \d+|__\d+" ""))
                (catch Exception _ "!"))))
